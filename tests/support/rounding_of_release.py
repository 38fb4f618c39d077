"""Whether this machine rounds as the one that wrote `stored/0.1/messages.json`.

The first release's messages rest on the last bit of these functions. `log_ndtr` changed in
scipy 1.16, and all three may differ between systems.
"""

import zlib

import numpy as np
from scipy.special import log_ndtr

_X = np.arange(1, 4000) / 128
_VALUES = np.concatenate([log_ndtr(-_X), log_ndtr(_X), np.expm1(-_X), np.log(_X)])
ROUNDS_AS_THE_SENDER = zlib.crc32(_VALUES.tobytes()) == 0x8B5AE8F4
