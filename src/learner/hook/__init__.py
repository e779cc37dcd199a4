"""`learner hook`: a host reads the payload, the features take their steps, a reply goes out."""
