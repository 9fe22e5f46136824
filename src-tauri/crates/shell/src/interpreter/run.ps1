$ProgressPreference = 'SilentlyContinue'
$OutputEncoding = [Text.UTF8Encoding]::new()
[Console]::InputEncoding = $OutputEncoding
[Console]::OutputEncoding = $OutputEncoding
# Version 5.1 would write UTF-16 for a redirection.
$PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'

# A table is held back until its pipeline ends, and exit or throw would drop it. So this one is ended by hand.
$BelayOutput = { Out-Default }.GetSteppablePipeline()
$BelayOutput.Begin($true)
$BelayWorked = $true
try {
    Invoke-Expression $env:BELAY_COMMAND | ForEach-Object { $BelayOutput.Process($_) }
} finally {
    $BelayOutput.End()
}
if (-not $BelayWorked) { exit [Math]::Max(1, $LASTEXITCODE) }
