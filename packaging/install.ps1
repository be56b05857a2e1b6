# Installs Gateward's binary from a release, into GATEWARD_INSTALL_DIR or else ~\.local\bin.
# GATEWARD_DOWNLOADS is the URL of a mirror of the release's files.

# In a block, so that `irm URL | iex` leaves the user's variables and preferences as they were.
& {
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    $downloads = if ($env:GATEWARD_DOWNLOADS) { $env:GATEWARD_DOWNLOADS } else { '@DOWNLOADS@' }
    $folder = if ($env:GATEWARD_INSTALL_DIR) { $env:GATEWARD_INSTALL_DIR } else { Join-Path $HOME '.local/bin' }
    $cpu = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'aarch64' } else { 'x86_64' }
    $name = "gateward-v@VERSION@-$cpu-pc-windows-msvc"

    $scratch = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([guid]::NewGuid()))).FullName
    try {
        foreach ($file in "$name.tar.gz", 'SHA256SUMS') {
            Invoke-WebRequest -UseBasicParsing "$downloads/$file" -OutFile (Join-Path $scratch $file)
        }
        $digest = (Get-FileHash -LiteralPath (Join-Path $scratch "$name.tar.gz") -Algorithm SHA256).Hash
        if ((Get-Content -LiteralPath (Join-Path $scratch 'SHA256SUMS')) -notcontains "$digest  $name.tar.gz") {
            throw "$name.tar.gz does not match its checksum"
        }
        # Git's tar takes a drive letter for a host's name, so it gets a relative path.
        Push-Location -LiteralPath $scratch
        try { tar -xzf "$name.tar.gz" } finally { Pop-Location }
        if ($LASTEXITCODE -ne 0) { throw "can't unpack $name.tar.gz" }

        $program = Join-Path (New-Item -ItemType Directory -Force $folder).FullName 'gateward.exe'
        # Windows lets a running program be renamed, but not replaced.
        if (Test-Path -LiteralPath $program) { Move-Item -Force -LiteralPath $program "$program.old" }
        Move-Item -LiteralPath (Join-Path $scratch "$name/gateward.exe") $program
        Remove-Item -LiteralPath "$program.old" -ErrorAction SilentlyContinue
        $notices = Join-Path $folder 'gateward-notices.txt'
        Move-Item -Force -LiteralPath (Join-Path $scratch "$name/THIRD-PARTY-NOTICES.txt") $notices
        "Installed $program. To guard your agents, run: & '$program' install"
    } finally {
        Remove-Item -Recurse -Force -LiteralPath $scratch
    }
}
