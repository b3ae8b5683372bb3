"""From a file to a table: its cells, their layout, and the kind of each column."""
