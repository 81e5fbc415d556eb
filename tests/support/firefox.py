"""The system's own Firefox, kept off the network. Playwright drives only its own build of it."""

import shutil
from contextlib import contextmanager

from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

from support.servers import find

_QUIET = {
    "network.dns.disabled": True,  # the tests use only addresses
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


@contextmanager
def firefox(downloads):
    """With both programs named, Selenium fetches neither."""
    options = FirefoxOptions()
    options.binary_location = shutil.which("firefox") or find("firefox-esr")
    options.add_argument("-headless")
    saving = {"browser.download.dir": str(downloads), "browser.download.folderList": 2}
    for name, value in (_QUIET | saving).items():
        options.set_preference(name, value)
    with Firefox(options, FirefoxService(find("geckodriver"))) as driver:
        yield driver
