package figure

import (
	"bytes"
	"image"
	"image/color/palette"
	"image/png"
	"os"
)

// writePNG saves a picture in the 216 web colours, which makes the file small enough
// to keep in a repository.
func writePNG(path string, picture image.Image) error {
	// The palette is a cube with 6 levels a channel, so the nearest colour takes no search.
	level := func(channel uint32) uint8 { return uint8((5*channel + 0x7fff) / 0xffff) }
	bounds := picture.Bounds()
	small := image.NewPaletted(bounds, palette.WebSafe)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			r, g, b, _ := picture.At(x, y).RGBA()
			small.SetColorIndex(x, y, 36*level(r)+6*level(g)+level(b))
		}
	}
	var file bytes.Buffer
	if err := png.Encode(&file, small); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
