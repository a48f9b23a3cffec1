# Sourced from the top of the checkout: make a virtual environment if there is none,
# install this checkout and its extras into it, and put it on PATH.
venv="${FILESUM_VENV:-$PWD/.venv}"
[ -x "$venv/bin/python" ] || python3 -m venv "$venv"
export PATH="$venv/bin:$PATH"
if ! cmp -s pyproject.toml "$venv/installed.toml"; then
    echo "Installing filesum into $venv" >&2
    python -m pip install --quiet --editable '.[model,dev]'
    cp pyproject.toml "$venv/installed.toml"
fi
