"""People's files, as they save and paste them."""
