#!/bin/bash
# shellcheck disable=SC1091
source /stoch/install/setup.bash
export PATH="/stoch/.venv/bin:$PATH"
exec "$@"
