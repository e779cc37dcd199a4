"""The look and the sanitising that all of Learner's HTML shares."""
