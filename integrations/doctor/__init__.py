"""Finding what is wrong with a home and its machine, and naming the mend."""
