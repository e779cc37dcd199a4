"""The policies of the study methods, and the directions compiled from them."""
