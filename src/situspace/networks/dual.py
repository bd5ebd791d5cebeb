"""In dual attention (Altabaa & Lafferty 2025), half the heads pass on relations, not features."""

import torch
from torch import Tensor, nn

from situspace.networks.attention import SelfAttention, inner_products, projection, split_heads

REACH = 8  # Relative positions are clipped to this distance, so more distant words share a symbol.


class DualAttention(SelfAttention):
    """A relational head's value for receiver i and sender j is W r(i, j) + symbol(j − i).

    r holds as many query–key inner products as there are heads, and all relational heads share it.
    """

    def __init__(self, width: int, heads: int, rotary: bool, dropout: float) -> None:
        super().__init__(width, heads, rotary, dropout)
        self.value, self.relation_query, self.relation_key = (
            projection(width, width // 2) for _ in range(3)
        )
        # A map's first columns are W, and the others are the symbols.
        self.relation_maps = nn.ModuleList(
            projection(heads + 2 * REACH + 1, width // heads) for _ in range(heads // 2)
        )

    def forward(self, x: Tensor, masked: Tensor) -> Tensor:
        ordinary, relational = self.weights(x, masked).chunk(2, 1)
        features = ordinary @ split_heads(self.value(x), self.heads // 2)
        relations = inner_products(
            split_heads(self.relation_query(x), self.heads),
            split_heads(self.relation_key(x), self.heads),
        )
        positions = torch.arange(x.shape[1], device=x.device)
        offsets = (positions - positions[:, None]).clamp(-REACH, REACH) + REACH
        symbols = (offsets[..., None] == torch.arange(2 * REACH + 1, device=x.device)).to(x)
        # The value is linear, so relations and symbols can be averaged before they are mapped.
        pooled = torch.cat(
            [
                torch.einsum("shij,srij->hsir", relational, relations),
                torch.einsum("shij,ijo->hsio", relational, symbols),
            ],
            -1,
        )
        values = [to_value(head) for to_value, head in zip(self.relation_maps, pooled, strict=True)]
        return self.merge(torch.cat([*features.unbind(1), *values], -1))
