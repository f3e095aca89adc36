package inpututil

func IsKeyJustPressed(int) bool { return false }
