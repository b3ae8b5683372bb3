"""Text, tables and plots. They show results and know no widget."""
