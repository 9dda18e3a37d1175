"""The time of every feature through each of its interfaces, at three sizes."""
