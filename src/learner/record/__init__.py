"""What the developer was asked, what they answered and what falls due."""

# Holds a transaction that is decided and not yet carried out.
INTENT_FILE = "journal.json"
