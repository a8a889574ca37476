// page.mjs FILE.html: opens the page in Chromium, and prints the seconds until its first picture is on the screen.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../web/chromium.mjs";

const browser = await launchChromium();
try {
    const page = await browser.newPage({ viewport: { width: 800, height: 500 } });
    await page.goto(pathToFileURL(process.argv[2]).href, { timeout: 0 });
    const milliseconds = await page.evaluate(async () => {
        await simplay.ready;
        await new Promise(requestAnimationFrame);
        return performance.now();
    });
    console.log(milliseconds / 1000);
} finally {
    await browser.close();
}
