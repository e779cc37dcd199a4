"""What only the frozen executable needs: its start, its unpacked libraries and their finder."""
