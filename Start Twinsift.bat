@echo off
rem Starts Twinsift on Windows, with a double click.
setlocal
title Twinsift
if not exist "%~dp0run.py" goto unpack

rem Each is tried, since "python" may be too old, or only a shortcut to the Microsoft Store.
set "RECENT=import sys; sys.exit(sys.version_info < (3, 11))"
set PYTHON="%~dp0.venv\Scripts\python.exe"
%PYTHON% -c "%RECENT%" >nul 2>nul
if %errorlevel% equ 0 goto start
set PYTHON=py -3
%PYTHON% -c "%RECENT%" >nul 2>nul
if %errorlevel% equ 0 goto start
set PYTHON=python
%PYTHON% -c "%RECENT%" >nul 2>nul
if %errorlevel% equ 0 goto start
echo Twinsift needs Python 3.11 or newer, and found none.
echo Install it from https://www.python.org/downloads/ and double-click this file again.
goto failed

:unpack
echo This file must stay in Twinsift's folder. If that is still a zip, right-click it and choose Extract All first.
goto failed

:start
%PYTHON% "%~dp0run.py" %*
if %errorlevel% equ 0 exit /b 0
echo.
echo Twinsift has stopped. The reason is above.

:failed
pause
exit /b 1
