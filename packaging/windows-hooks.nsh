; "Open with Belay" in Explorer's menu for a folder. It is one more verb, so the default stays as it is.

!macro NSIS_HOOK_POSTINSTALL
  WriteRegStr SHCTX "Software\Classes\Directory\shell\Belay" "" "Open with Belay"
  WriteRegStr SHCTX "Software\Classes\Directory\shell\Belay" "Icon" "$INSTDIR\${MAINBINARYNAME}.exe"
  WriteRegStr SHCTX "Software\Classes\Directory\shell\Belay\command" "" '"$INSTDIR\${MAINBINARYNAME}.exe" "%1"'
!macroend

!macro NSIS_HOOK_POSTUNINSTALL
  DeleteRegKey SHCTX "Software\Classes\Directory\shell\Belay"
!macroend
