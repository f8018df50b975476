package system_test

import _ "pimento/catalog/system/live" // so that the tests check its definitions too
