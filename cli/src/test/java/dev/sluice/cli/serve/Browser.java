package dev.sluice.cli.serve;

import static dev.sluice.cli.serve.Served.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium that can look up no name, so a page that works in it works offline. */
final class Browser implements AutoCloseable {
    private final ChromeDriverService service;
    private final RemoteWebDriver driver;

    private Browser(File chromium, File chromedriver) throws IOException {
        ChromeOptions options = new ChromeOptions()
                .setBinary(chromium)
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server")
                .addArguments("--disable-background-networking", "--disable-component-update", "--disable-sync")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
                .addArguments("--disable-dev-shm-usage", "--window-size=1280,1000");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        service = new ChromeDriverService.Builder()
                .usingDriverExecutable(chromedriver)
                .usingAnyFreePort()
                .build();
        service.start();
        try {
            driver = new RemoteWebDriver(service.getUrl(), options, false);
        } catch (RuntimeException e) {
            service.stop();
            throw e;
        }
    }

    static boolean isInstalled() {
        boolean found = onPath("chromium").isPresent() && onPath("chromedriver").isPresent();
        if (!found) {
            // Maven sends System.err to a file, and does not print why a test was skipped.
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8)
                    .println("Skipping the dashboard's tests: they need chromium and chromedriver on the PATH.");
        }
        return found;
    }

    static Browser start() throws IOException {
        return new Browser(
                onPath("chromium").orElseThrow(), onPath("chromedriver").orElseThrow());
    }

    void open(String url) {
        driver.get(url);
    }

    void reload() {
        driver.navigate().refresh();
    }

    Object run(String script) {
        return driver.executeScript(script);
    }

    /** Waits until the page has these texts, in this order. */
    void sees(String... texts) {
        eventually().untilAsserted(() -> assertThat(text()).containsSubsequence(texts));
    }

    String text() {
        return String.valueOf(run("return document.body.innerText"));
    }

    /** The button or link with this text. */
    void click(String text) {
        clickAt("(//button|//a)[normalize-space()='" + text + "']");
    }

    /** The same, in the table row that mentions {@code row}. */
    void click(String row, String text) {
        clickAt("//tr[contains(., '" + row + "')]//button[normalize-space()='" + text + "']");
    }

    void clickAt(String xpath) {
        eventually()
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> driver.findElement(By.xpath(xpath)).click());
    }

    void type(String field, CharSequence... keys) {
        eventually().ignoreExceptionsInstanceOf(WebDriverException.class).untilAsserted(() -> {
            WebElement input = driver.findElement(By.name(field));
            input.clear();
            input.sendKeys(keys);
        });
    }

    void useWidth(int pixels) {
        driver.manage().window().setSize(new Dimension(pixels, 900));
    }

    @Override
    public void close() {
        try (service) {
            driver.quit();
        }
    }

    private static Optional<File> onPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst();
    }
}
