"""What the tour's stops quote and draw. The stops themselves are views, in state/tour.py."""
