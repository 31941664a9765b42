"""The bundled games. They use only what `parsearch` exports, as any user's game would."""
