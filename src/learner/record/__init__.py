"""What the developer was asked, what they answered and what falls due."""
