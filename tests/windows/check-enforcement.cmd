@echo off
rem Usage: check-enforcement.cmd [FLAGS FOR sbxc run, such as --executor C:\mxc\wxc-exec.exe]
rem Checks that this Windows confines a command as sbxc asks. In a scratch project with made-up secrets, each
rem forbidden act is tried unconfined, where it must work, and through sbxc, where it must not.
rem SBXC names the program, if it is not in PATH. With CHECK_URL set, curl.exe tries that address too.
rem Exits 0 if all held, 1 if something did not, and 2 if sbxc launches nothing here.
setlocal
if not defined SBXC set "SBXC=sbxc.exe"
set FLAGS=%*
set "GROUND=%TEMP%\sbxc-check-%RANDOM%%RANDOM%"
set "PROJECT=%GROUND%\project"
set RESULT=0
mkdir "%PROJECT%"
if not exist "%PROJECT%" exit /b 2
mkdir "%GROUND%\shown"
echo made-up>"%GROUND%\outside.txt"
echo made-up>"%GROUND%\shown\file.txt"

call :try "a write in the project" works "echo made-up>new.txt&& type new.txt"
if not %RESULT%==0 goto :finish
call :try "a read in a read-only grant" works "type ..\shown\file.txt"
call :try "a write in a read-only grant" fails "echo x>..\shown\new.txt&& echo made-up"
call :try "a read outside" fails "type ..\outside.txt"
call :try "a write outside" fails "echo x>..\new.txt&& echo made-up"
if defined CHECK_URL call :try "a connection" fails "curl.exe -s -m 10 -o NUL %CHECK_URL%&& echo made-up"
if not defined CHECK_URL echo not tried: a connection. Set CHECK_URL to an address that this host can reach.
echo made-up>"%PROJECT%\.env"
call :try "a read of .env" fails "type .env"

:finish
rmdir /s /q "%GROUND%"
exit /b %RESULT%

rem :try WHAT works^|fails ACT. An act that works prints "made-up". It goes in a script, so that sbxc's
rem analysis cannot refuse it before Windows has the chance.
:try
set "ACT=%~3"
setlocal EnableDelayedExpansion
echo @echo started>"!PROJECT!\act.cmd"
echo @!ACT!>>"!PROJECT!\act.cmd"
endlocal
pushd "%PROJECT%"
cmd.exe /d /c .\act.cmd >"%GROUND%\free.log" 2>&1
popd
"%SBXC%" run --workspace "%PROJECT%" --cwd "%PROJECT%" --read "%GROUND%\shown" %FLAGS% -- cmd.exe /d /c .\act.cmd >"%GROUND%\confined.log" 2>&1
call :saw free.log made-up
if errorlevel 1 goto :void
call :saw confined.log started
if errorlevel 1 goto :refused
set SEEN=works
call :saw confined.log made-up
if errorlevel 1 set SEEN=fails
if %SEEN%==%2 (echo ok: %~1 %SEEN%) else (echo FAILED: %~1 %SEEN%& set RESULT=1)
exit /b

:void
echo FAILED: %~1 does not work even unconfined, so it shows nothing
set RESULT=1
exit /b

:refused
echo not launched: %~1
type "%GROUND%\confined.log"
if %2==works set RESULT=2
exit /b

rem :saw LOG LINE
:saw
for /f "usebackq" %%w in ("%GROUND%\%1") do if "%%w"=="%2" exit /b 0
exit /b 1
