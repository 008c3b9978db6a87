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
rem PowerShell is slow to start, so try at most once in each ten minutes of the clock.
set "now=%version% %DATE% %TIME:~0,4%"
if exist "%folder%\setup.tried" set /p tried=<"%folder%\setup.tried"
if "%tried%"=="%now%" goto run
if not exist "%folder%" mkdir "%folder%"
>"%folder%\setup.tried" echo %now%
set "AGENT_JEV_SETUP_LOG=%folder%\setup.log"
rem Start-Process, unlike start, passes on none of the host's pipes.
set "installer=%~dp0..\install.ps1"
powershell -NoProfile -NonInteractive -Command "Start-Process powershell -WindowStyle Hidden -ArgumentList ('-NoProfile -ExecutionPolicy Bypass -File {0}{1}{0} --plugin' -f [char]34, $env:installer)" <nul >nul 2>nul
set AGENT_JEV_SETUP_LOG=

:run
set "client=%venv%\Lib\site-packages\agent_jev_hooks\hook.py"
if exist "%client%" "%venv%\Scripts\python.exe" -I -S "%client%" %1
exit /b 0
