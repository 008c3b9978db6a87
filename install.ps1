# Install agent-jev in a private environment and wire the coding agents on this machine. See .\install.ps1 --help.
$candidates = if ($env:PYTHON) { @($env:PYTHON) } else { 'py', 'python', 'python3', 'python3.15', 'python3.14', 'python3.13', 'python3.12', 'python3.11' }
foreach ($python in $candidates) {
    # The Microsoft Store's stand-in for Python is found too, and fails here.
    try { & $python -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' *> $null } catch { continue }
    if ($LASTEXITCODE -eq 0) {
        & $python -E -s -B (Join-Path $PSScriptRoot 'scripts/install.py') @args
        exit $LASTEXITCODE
    }
}
[Console]::Error.WriteLine('Error: Python 3.11 or later is needed. Install it, or set $env:PYTHON to its path.')
exit 1
