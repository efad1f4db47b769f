"""The paper's comparisons: freezing, each member, and six ensembles."""
