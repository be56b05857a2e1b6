use super::expect_powershell;
use crate::scene::Scene;

#[test]
fn one_line() {
    Scene::new().expect(
        r#"
        ask   cmd /c 'rd /s /q drafts'
        ask   cmd //c rd //s //q drafts
        ask   cmd.exe /d /c 'RD/S/Q "drafts"'
        allow cmd.exe /c "rmdir /s /q node_modules"
        allow cmd /c 'rd drafts'
        ask   cmd /c 'del /q drafts'
        ask   cmd /c 'del /s /q *.md'
        allow cmd /c 'del /s /q *.log'
        ask   cmd /c 'echo hi> notes.txt'
        allow cmd /c 'echo hi>> notes.txt 2>nul'
        allow cmd /c 'echo del notes.txt ^& del notes.txt'
        ask   cmd /c 'type nul > notes.txt'
        ask   cmd /c 'copy /y docs\guide.md notes.txt'
        allow cmd /c 'move drafts\* docs && rd /s /q drafts'
        ask   cmd /c 'move drafts\*.txt docs & rd /s /q drafts'
        allow cmd /c 'ren notes.txt old.txt'
        ask   cmd /c 'cd missing & del /q *'
        allow cmd /c 'cd missing && del /q *'
        ask   cmd /c 'if exist drafts (rd /s /q drafts) else (echo no)'
        allow cmd /c 'if not exist drafts rd /s /q drafts'
        ask   cmd /c 'for %f in (*.txt) do del %f'
        allow cmd /c 'for /d /r . %d in (dist) do @rd /s /q %d'
        ask   forfiles /s /m '*.txt' /d -7 /c 'cmd /c del @path'
        allow forfiles /p dist /c 'cmd /c del @file'
        ask   cmd /c 'type .env'
        ask   cmd /c 'git reset --hard'
        ask   cmd /c 'powershell -Command Remove-Item notes.txt'
        deny  cmd /c 'rd /s /q %USERPROFILE%'
        deny  cmd /c 'del /s /q C:\*'
        "#,
    );
}

#[test]
fn quotes_on_the_way_from_powershell() {
    expect_powershell(
        &Scene::new(),
        r#"
        deny  cmd /c "rd /s /q \"D:\My Shop\worktrees\a\""
        allow cmd /c "rd /s /q `"D:\My Shop\worktrees\a`""
        allow cmd /c rd /s /q "D:\My Shop\worktrees\a"
        ask   cmd /c --% rd /s /q "drafts"
        ask   cmd /c --% echo "a|b" | Set-Content notes.txt
        ask   cmd /c mklink /J dist\shared drafts; Remove-Item dist -Recurse -Force
        allow cmd /c mklink /J dist\shared drafts; cmd /c rd /s /q dist
        ask   New-Item dist\shared -ItemType Junction -Target drafts; Remove-Item dist -Recurse
        "#,
    );
}

#[test]
fn batch_files() {
    let scene = Scene::new();
    let script = r#"@echo off
        setlocal EnableDelayedExpansion
        rem del notes.txt
        set "OUT=%~1"
        if "%OUT%"=="" set OUT=dist
        if /i "%~2"=="/dry" goto :done
        for %%d in (%OUT% build) do (
            set TARGET=%~dp0%%d
            call :clean "!TARGET!"
        )
        :done
        exit /b 0
        :clean
        rd /s /q %1
    "#;
    scene.write("clean.cmd", script.replace('\n', "\r\n"));
    scene.expect(
        r#"
        allow cmd /c clean.cmd
        ask   cmd /c clean drafts
        allow cmd /c clean drafts /DRY
        ask   ./clean.cmd drafts
        "#,
    );
    expect_powershell(&scene, r"ask .\clean.cmd drafts");
}
