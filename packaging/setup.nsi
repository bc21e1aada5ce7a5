; The Windows installer. windows.py gathers the files, and defines APP, VERSION and OUT.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor lzma
Name "Tercet ${VERSION}"
OutFile "${OUT}"
; Always a folder of its own, so that replacing or removing the app touches nobody's files.
InstallDir "$LOCALAPPDATA\Programs\Tercet"

!include MUI2.nsh
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Tercet"
!define PYTHON "$INSTDIR\python\pythonw.exe"
!define MUI_ICON "${APP}\tercet.ico"
!define MUI_UNICON "${APP}\tercet.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs Tercet for you alone. It needs no administrator and no network."
!define MUI_FINISHPAGE_RUN "${PYTHON}"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m tercet"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes Tercet. Your studies stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro RemoveApp
  ; Windows does not delete a program that is running, which tells us that it is.
  ${Do}
    Delete "$INSTDIR\python\python3??.dll"
    ${IfNot} ${FileExists} "$INSTDIR\python\python3??.dll"
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "Close Tercet first." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
  RMDir /r "$INSTDIR\python"
  RMDir /r "$INSTDIR\licences"
!macroend

Section
  !insertmacro RemoveApp
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  WriteRegStr HKCU "${ENTRY}" DisplayName Tercet
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\tercet.ico"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  ; The shortcuts start here, so that no study is saved among the app's files.
  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\Tercet.lnk" "${PYTHON}" "-m tercet" "$INSTDIR\tercet.ico"
  CreateShortcut "$SMPROGRAMS\Tercet commands.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"'
  DetailPrint "Preparing the first start"
  ExecWait '"${PYTHON}" -c "import tercet.gui.shell.run"'
SectionEnd

Section Uninstall
  !insertmacro RemoveApp
  Delete "$SMPROGRAMS\Tercet.lnk"
  Delete "$SMPROGRAMS\Tercet commands.lnk"
  Delete "$INSTDIR\tercet.cmd"
  Delete "$INSTDIR\tercet.ico"
  Delete "$INSTDIR\Uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd
