from .tables import Table, TableWarning, example_path, read_table

__all__ = ["Table", "TableWarning", "example_path", "read_table"]
