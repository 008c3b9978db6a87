@echo off
rem What the plugin runs for each event where there is no sh: `launch.cmd HOST`. It follows launch.sh.
setlocal
if defined AGENT_JEV_OFF if not "%AGENT_JEV_OFF%"=="0" exit /b 0
rem cmd would otherwise take a program of the same name from the project's folder.
set NoDefaultCurrentDirectoryInExePath=1
set "folder=%LOCALAPPDATA%\agent-jev"
if defined AGENT_JEV_HOME set "folder=%AGENT_JEV_HOME%"
set "venv=%folder%\venv"

if exist "%venv%" goto private
for %%P in (agent-jev.exe) do set "installed=%%~$PATH:P"
if not defined installed goto private
"%installed%" hook --host %1
exit /b 0

:private
set /p version=<"%~dp0VERSION"
if exist "%venv%\ready-%version%" goto run
if not defined PYTHON set PYTHON=py
for %%P in ("%PYTHON%" python python3) do (
    call %%P -I "%~dp0..\scripts\detach.py" <nul >nul 2>nul
    if not errorlevel 1 goto run
)
if not exist "%folder%" mkdir "%folder%"
>"%folder%\setup.log" echo Error: Python 3.11 or later is needed. Install it, or set PYTHON to its path.

:run
set "client=%venv%\Lib\site-packages\agent_jev_hooks\hook.py"
if exist "%client%" "%venv%\Scripts\python.exe" -I -S "%client%" %1
exit /b 0
