"""PyG's layers on Gannet's kernels, with PyG's arguments, edges and names of parameters."""

from gannet.nn._attention import GATConv, GATv2Conv
from gannet.nn._convolutions import GCNConv, SAGEConv

__all__ = ["GATConv", "GATv2Conv", "GCNConv", "SAGEConv"]
