"""Fill exercises: cutting holes, working on them, and putting the code back."""
