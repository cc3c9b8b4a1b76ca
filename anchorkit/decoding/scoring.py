"""How likely the network finds given translations."""

import numpy as np
import torch
from torch import Tensor

from anchorkit.decoding.decoder import Decoder
from anchorkit.decoding.request import make_request
from anchorkit.symbols import END, FIRST_START, PAD

TOP = 32


@torch.no_grad()
def score(
    decoder: Decoder,
    source: Tensor,
    targets: Tensor,
    owners: np.ndarray,
    languages: tuple[int, int],
    top: int = TOP,
) -> np.ndarray:
    """The log-probability of each row of `targets`, given row `owners[n]` of `source`.

    Targets that begin alike share those steps. A token outside the `top` likeliest scores as the
    last of those does, so a name that the network can't spell doesn't outweigh the rest.
    """
    lengths = decoder.model.checked_lengths(targets)
    wanted = np.pad(targets.numpy(), ((0, 0), (0, 1)), constant_values=PAD)
    wanted[np.arange(len(wanted)), lengths] = END
    request = make_request(decoder.model, source, *languages, 0, int(lengths.max()))
    size, device = decoder.model.config.vocab_size, request.source.device
    totals, live = np.zeros(len(wanted)), np.arange(len(wanted))
    rows, last = owners, np.full(len(wanted), FIRST_START + languages[1])
    with decoder.lock:
        steps = decoder.engine.steps(request, int(np.bincount(owners).max()))
        for position in range(lengths.max() + 1):
            distinct, rows = np.unique(rows * size + last, return_inverse=True)
            parents, tokens = (torch.from_numpy(x).to(device) for x in np.divmod(distinct, size))
            scores, ids = (x.cpu().numpy()[rows] for x in steps.advance(parents, tokens, top))
            last = wanted[live, position]
            totals[live] += np.where(ids == last[:, None], scores, scores[:, -1:]).max(1)
            live, rows, last = (x[last != END] for x in (live, rows, last))
    return totals
