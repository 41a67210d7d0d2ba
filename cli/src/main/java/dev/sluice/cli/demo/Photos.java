package dev.sluice.cli.demo;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.stream.Stream;
import javax.imageio.ImageIO;

/** The demo's images on disk. Pixels are computed one by one, since a headless runtime may have no graphics. */
record Photos(Path folder) {
    private static final int THUMBNAIL = 16;
    private static final int SCALE = 4;
    private static final int SIZE = THUMBNAIL * SCALE;

    static {
        System.setProperty("java.awt.headless", "true");
        ImageIO.setUseCache(false);
    }

    static String name(int number) {
        return "photo-" + number;
    }

    void createFolders() throws IOException {
        Files.createDirectories(original(0).getParent());
        Files.createDirectories(thumbnail(0).getParent());
    }

    void generate(int number) throws IOException {
        Files.write(original(number), png(paint(number)));
    }

    /** As an interrupted download would leave it. */
    void corrupt(int number) throws IOException {
        Files.write(original(number), Arrays.copyOf(Files.readAllBytes(original(number)), 60));
    }

    BufferedImage shrinkOriginal(int number) throws IOException {
        return shrink(read(original(number)));
    }

    /** By atomic rename, so that running a task twice, or dying halfway, never leaves half a thumbnail. */
    void saveThumbnail(int number, BufferedImage image) throws IOException {
        Path partial = Files.createTempFile(thumbnail(number).getParent(), "partial", ".tmp");
        Files.move(Files.write(partial, png(image)), thumbnail(number), StandardCopyOption.ATOMIC_MOVE);
    }

    boolean hasRightThumbnail(int number) throws IOException {
        return Files.exists(thumbnail(number))
                && Arrays.equals(pixels(read(thumbnail(number))), pixels(shrink(paint(number))));
    }

    /** Every file beside the thumbnails counts, so that a half-written one shows. */
    long thumbnailFiles() throws IOException {
        try (Stream<Path> files = Files.list(thumbnail(0).getParent())) {
            return files.count();
        }
    }

    private Path original(int number) {
        return folder.resolve("photos").resolve(name(number) + ".png");
    }

    private Path thumbnail(int number) {
        return folder.resolve("thumbnails").resolve(name(number) + ".png");
    }

    private static BufferedImage paint(int number) {
        BufferedImage image = new BufferedImage(SIZE, SIZE, BufferedImage.TYPE_INT_RGB);
        int tint = number * 0x9e3779;
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) {
                image.setRGB(x, y, tint + ((x / 8) << 20) + ((y / 8) << 12));
            }
        }
        return image;
    }

    private static BufferedImage shrink(BufferedImage photo) {
        BufferedImage small = new BufferedImage(THUMBNAIL, THUMBNAIL, BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < THUMBNAIL; y++) {
            for (int x = 0; x < THUMBNAIL; x++) {
                small.setRGB(x, y, photo.getRGB(x * SCALE + SCALE / 2, y * SCALE + SCALE / 2));
            }
        }
        return small;
    }

    private static int[] pixels(BufferedImage image) {
        return image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
    }

    private static BufferedImage read(Path file) throws IOException {
        return ImageIO.read(new ByteArrayInputStream(Files.readAllBytes(file)));
    }

    private static byte[] png(BufferedImage image) throws IOException {
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        ImageIO.write(image, "png", png);
        return png.toByteArray();
    }
}
