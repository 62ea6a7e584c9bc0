"""The compiled half of `Crowd`. `arrays` lays out the data, and `tick` is the place to start reading."""
