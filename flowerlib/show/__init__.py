"""What the notebooks display: figures, tables and widgets."""
