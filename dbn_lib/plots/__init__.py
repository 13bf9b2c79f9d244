"""The book's figures, one module for each topic. These modules need matplotlib."""
