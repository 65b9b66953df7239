import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { fixtureText, scratch, sgltriage } from '../../support/cli.js';
import { crash, launch, prefill, ready, serving, sigquit, text, times } from '../../support/lines.js';
import { describeWith, findProgram } from '../../support/programs.js';

describeWith(['chromium'], 'the HTML report', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram('chromium') });
  });
  afterAll(() => browser.close());

  /** Any console message, page error or request but the page's own fails the test that opened it. */
  async function open(input: string, options: BrowserContextOptions = {}) {
    const file = path.join(scratch(), 'report.html');
    expect((await sgltriage(['report', '-o', file], { input })).status).toBe(0);
    const url = pathToFileURL(file).href;
    const page = await browser.newPage({ locale: 'en-US', ...options });
    const noise: string[] = [];
    page.on('console', (message) => noise.push(message.text()));
    page.on('pageerror', (error) => noise.push(error.message));
    page.on('request', (request) => request.url() === url || noise.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(noise).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  const pictures = (page: Page) => page.$$eval('canvas', (canvases) => canvases.map((canvas) => canvas.toDataURL()));

  /** Axes and grids are grey, so strong colour is data. */
  const colouredPixels = (page: Page) =>
    page.$$eval('canvas', (canvases) =>
      canvases.map((canvas) => {
        const { data } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((red, at) => at % 4 === 0 && data[at + 3]! > 200 && Math.abs(red - data[at + 2]!) > 100)
          .length;
      }),
    );

  test.each(['light', 'dark'] as const)('draws every chart in %s', async (colorScheme) => {
    const page = await open(fixtureText('meltdown-then-bad-fix'), { colorScheme });
    expect(
      await page.$$eval('.chart b', (titles) => titles.map((title) => title.firstChild!.textContent!.trim())),
    ).toEqual([
      'Backlog',
      'Queue depths',
      'Prefill throughput',
      'Decode throughput',
      'Time per output token',
      'KV usage',
      'Prefix-cache hits',
      'Failures',
    ]);
    expect(Math.min(...(await colouredPixels(page)))).toBeGreaterThan(50);
    expect(await page.locator('.track .down').count()).toBe(2);
    expect(await page.locator('.pins .cause').allTextContents()).toEqual(['1.3', '2.2']);
  });

  test('a step opens its log lines, and every citation has its excerpt', async () => {
    const page = await open(fixtureText('queue-meltdown'));
    const line = page.locator('.step.cause dd');
    expect(await line.isVisible()).toBe(false);
    await page.click('.step.cause summary');
    expect(await line.isVisible()).toBe(true);
    expect(await line.innerText()).toContain('#pending-token: 344385');
    expect(await page.$eval('.step.inferred', (step) => getComputedStyle(step).borderStyle)).toBe('dashed');
    const targets = await page.$$eval('a', (links) =>
      links.map(({ hash }) => document.getElementById(hash.slice(1)) !== null),
    );
    expect(new Set(targets)).toEqual(new Set([true]));
  });

  test('dragging across one chart zooms them all, and the strips', async () => {
    const page = await open(fixtureText('queue-meltdown'));
    const saturated = async () => (await page.locator('.track .saturated').boundingBox())!.width;
    const plot = page.locator('.u-over').first();
    await plot.scrollIntoViewIfNeeded();
    const [before, widthBefore] = [await pictures(page), await saturated()];
    const { x, y, width } = (await plot.boundingBox())!;
    await page.mouse.move(x + width * 0.5, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.75, y + 20, { steps: 4 });
    await page.mouse.up();
    expect((await saturated()) / widthBefore).toBeCloseTo(4, 0);
    expect((await pictures(page)).filter((picture) => before.includes(picture))).toEqual([]);
    await plot.dblclick();
    expect(await saturated()).toBeCloseTo(widthBefore);
  });

  test("the cursor reads a value, at the log's time and not the reader's", async () => {
    const page = await open(fixtureText('queue-meltdown'), { timezoneId: 'Asia/Tokyo' });
    await page.getByRole('button', { name: 'The incident' }).click();
    await page.locator('.u-over').first().hover();
    expect(await page.locator('.readout').first().innerText()).toMatch(/^20:08:\d\d\s+sglang-dsv4-prefill.*: 1\d\d$/);
  });

  test("the readout gives the reading's time, and not the cursor's", async () => {
    const page = await open(text(times(31, (n) => prefill(20 * n, { rate: 100 + n }))));
    const chart = page.locator('.chart', { hasText: 'Prefill throughput' });
    const { width } = (await chart.locator('.u-over').boundingBox())!;
    await chart.locator('.u-over').hover({ position: { x: (width * 305) / 600, y: 20 } });
    expect(await chart.locator('.readout').innerText()).toMatch(/^20:05:00\s+\S.*: 115$/);
  });

  test('the highest reading in view is labelled with its value and time', async () => {
    const page = await open(fixtureText('meltdown-then-bad-fix'));
    const peak = page.locator('.peak').first();
    expect(await peak.innerText()).toBe('peak 143 at 20:08:11');
    await page.getByRole('button', { name: 'Incident 2' }).click();
    await expect.poll(() => peak.isVisible()).toBe(false);
  });

  test.each([
    ['below', 0.75, 300, 4],
    ['past the right edge', 1.05, -150, 2],
  ])('a drag that strays %s still zooms to its range', async (_, share, down, zoom) => {
    const page = await open(fixtureText('queue-meltdown'));
    const saturated = async () => (await page.locator('.track .saturated').boundingBox())!.width;
    const plot = page.locator('.u-over').first();
    await plot.evaluate((over) => over.scrollIntoView({ block: 'center' }));
    const before = await saturated();
    const { x, y, width } = (await plot.boundingBox())!;
    await page.mouse.move(x + width * 0.5, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width * share, y + down, { steps: 8 });
    await page.mouse.up();
    expect((await saturated()) / before).toBeCloseTo(zoom, 1);
  });

  test.each([
    ['with a mouse', {}, ['Drag across', 'A break in a line']],
    ['on a phone', { hasTouch: true, isMobile: true }, ['Use the buttons', 'A break in a line']],
    ['without scripts', { javaScriptEnabled: false }, ['need scripts']],
  ])('%s shows only the hints that apply', async (_, options, expected) => {
    const hints = await (await open(fixtureText('host-oom-kill'), options)).locator('#charts').innerText();
    const all = ['Drag across', 'Use the buttons', 'A break in a line', 'need scripts'];
    expect(all.filter((hint) => hints.includes(hint))).toEqual(expected);
  });

  test('"a change of configuration" leads to its table', async () => {
    const page = await open(fixtureText('meltdown-then-bad-fix'));
    await page.getByRole('link', { name: 'a change of configuration' }).first().click();
    expect(await page.locator(':target table').innerText()).toMatch(/--hicache-size\s+0\s+150/);
  });

  test("draws no line through one worker's silence while another goes on", async () => {
    const by = (name: string, lines: string[]) => lines.map((line) => `${name}-1  | ${line}`);
    const work = (from: number, count: number, usage: number) => times(count, (n) => prefill(from + 2 * n, { usage }));
    const page = await open(text([by('a', [...work(0, 30, 0.8), ...work(540, 30, 0.8)]), by('b', work(0, 300, 0.2))]));
    const canvas = page.locator('.chart', { hasText: 'KV usage' }).locator('canvas');
    const inked = await canvas.evaluate((element: HTMLCanvasElement) => {
      const { width, height } = element;
      const { data } = element.getContext('2d')!.getImageData(0, 0, width, height);
      const blueness = (share: number) =>
        [...Array(height).keys()]
          .map((y) => 4 * (y * width + Math.round(width * share)))
          .map((at) => data[at + 2]! - data[at]!);
      return [0.1, 0.3, 0.7].map((share) => [Math.max(...blueness(share)) > 100, Math.min(...blueness(share)) < -100]);
    });
    expect(inked).toEqual([
      [true, true],
      [false, true],
      [false, true],
    ]);
  });

  test('draws no line across a silence', async () => {
    const page = await open(text([serving(0, 60), serving(540, 60)]));
    const inked = await page.$eval('canvas', (canvas) => {
      const { width, height } = canvas;
      const { data } = canvas.getContext('2d')!.getImageData(0, 0, width, height);
      const isBlue = (pixel: number) => data[4 * pixel + 2]! - data[4 * pixel]! > 100;
      return [0.1, 0.5].map((share) =>
        [...Array(height).keys()].some((y) => isBlue(y * width + Math.round(width * share))),
      );
    });
    expect(inked).toEqual([true, false]);
  });

  test('fits a phone', async () => {
    const page = await open(fixtureText('meltdown-then-bad-fix'), { viewport: { width: 360, height: 740 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  test('prints its charts light from a dark screen', async () => {
    const printed = async (colorScheme: 'light' | 'dark') => {
      const page = await open(fixtureText('queue-meltdown'), { colorScheme });
      await page.evaluate(() => window.dispatchEvent(new Event('beforeprint')));
      return pictures(page);
    };
    expect(await printed('dark')).toEqual(await printed('light'));
  });

  test('shows markup in a log line as text', async () => {
    const hostile = '</script><img src=x onerror="console.log(1)"><!--';
    const page = await open(
      text([launch(0), ready(1), serving(2), crash(30, `RuntimeError: ${hostile}`), sigquit(31)]),
    );
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.locator('.step.cause').innerText()).toContain(hostile);
    expect(await page.locator('.pins .cause').getAttribute('title')).toContain(hostile);
  });
});
