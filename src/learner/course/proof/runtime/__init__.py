"""Run by the course's own Python, from their text. They import nothing of Learner."""
