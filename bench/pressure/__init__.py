"""The inputs of the `memory` topic, and the server that they are tried on."""
