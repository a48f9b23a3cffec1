name: filesum
description: Find missing and outdated module docstrings, and annotate them.
branding:
  icon: file-text
  color: blue

inputs:
  args:
    description: The command, its flags and its paths. Quotes group words; nothing is expanded.
    default: check
  working-directory:
    description: Where to run filesum.
    default: .
  python-version:
    description: The Python that runs filesum, 3.11 or later. Later steps do not see it.
    default: "3.13"

# Inputs reach the scripts through `env` alone, so none is ever read as shell.
# `python -I` keeps the checked repository's files off the import path.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install filesum
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        home="$RUNNER_TEMP/filesum"
        python="$home/bin/python"
        if [ "$RUNNER_OS" = Windows ]; then python="$home/Scripts/python.exe"; fi
        "$BASE_PYTHON" -I -m venv "$home"
        "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - name: Run filesum
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        ARGS: ${{ inputs.args }}
        FILESUM_OUTPUT_FORMAT: github
      run: |
        "$PYTHON" -I -c '
        import os, shlex
        from filesum.cli import main
        main(shlex.split(os.environ["ARGS"]), "filesum")
        '
