# Sourced from the top of the checkout: make a virtual environment if there is none,
# install this checkout and its extras into it at the pinned versions, and put it on PATH.
venv="${FILESUM_VENV:-$PWD/.venv}"
[ -x "$venv/bin/python" ] || python3 -m venv "$venv"
export PATH="$venv/bin:$PATH"
if ! cat pyproject.toml constraints.txt | cmp -s - "$venv/installed.txt"; then
    echo "Installing filesum into $venv" >&2
    python -m pip install --quiet --constraint constraints.txt \
        --editable '.[model,dev]'
    cat pyproject.toml constraints.txt >"$venv/installed.txt"
fi
