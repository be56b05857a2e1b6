# Reads lines as a JSON array. For each, from a fresh copy of the template, prints the hook's reply and the tokens that
# are left after the line has run. Runs only inside the sandbox.
param([string]$Gateward)
$ErrorActionPreference = 'Stop'
$outer = $env:HOME
$env:HOME = "$outer/run"
$project = "$env:HOME/project"
$number = 0
foreach ($line in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    [Environment]::CurrentDirectory = $outer
    Set-Location $outer
    sh -c 'rm -rf run; cp -a template run'
    $number++
    $call = @{
        hook_event_name = 'PreToolUse'; session_id = "oracle-$number"; cwd = $project
        tool_name = 'PowerShell'; tool_input = @{ command = $line }; tool_use_id = 'toolu_1'
    }
    $reply = $call | ConvertTo-Json -Compress | & $Gateward hook

    # A runspace of its own gives the line fresh variables, and its errors no enclosing `try`.
    [Environment]::CurrentDirectory = $project
    $runspace = [powershell]::Create()
    $null = $runspace.AddCommand('Set-Location').AddArgument($project).Invoke()
    $runspace.Commands.Clear()
    if ($runspace.AddScript('$HOME').Invoke()[0] -ne $env:HOME) { throw 'The line would get another home.' }
    $runspace.Commands.Clear()
    try { $null = $runspace.AddScript($line).Invoke() } catch { Write-Verbose "The line ended early: $_" }
    $runspace.Dispose()

    [Environment]::CurrentDirectory = $outer
    $left = grep -rsho --exclude-dir=.git --exclude-dir=.local 'token-[0-9]*;' run
    @{ reply = "$reply"; left = "$left" } | ConvertTo-Json -Compress
}
