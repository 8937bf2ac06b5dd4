"""numpy fast paths for training sets with several inputs."""
