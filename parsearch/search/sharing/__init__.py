"""How workers divide one tree: the splitter, the shared bounds and the control block."""
