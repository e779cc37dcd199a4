"""What hosts wire themselves with: plans, the receipt, marked folders and edits to JSON."""
