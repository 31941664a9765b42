"""The search: one source of the algorithm, which runs interpreted here or compiled by `native`."""
