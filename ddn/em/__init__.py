"""The parts of Baum-Welch that `ddn.hmm` and `ddn.network` are built from."""
