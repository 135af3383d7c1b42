"""How the compiled solver divides a table: into levels, batches and passes."""
