"""Events wait on disk here, and a detached process, the drainer, sends them."""
