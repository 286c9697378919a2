' Excel refuses to describe functions while no workbook is showing, so this waits for one.
Option Explicit

Private WithEvents Host As Application

Private Sub Workbook_Open()
    Set Host = Application
    TryToDescribe
End Sub

Private Sub Host_WorkbookActivate(ByVal Wb As Workbook)
    TryToDescribe
End Sub

Private Sub TryToDescribe()
    On Error GoTo later
    DescribeFunctions
    Set Host = Nothing
later:
    Me.Saved = True
End Sub
