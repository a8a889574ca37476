// The plain locomotive and wagon that run on a path network unless the user names models.
#pragma once

#include "formats/import.h"

#define SB_STOCK_GAUGES 4.6 // the length of either vehicle, in gauges

// Returns the finished asset, whose wheels follow the input `speed`.
uint32_t sb_stock_asset(sb_importer *importer, bool locomotive, double gauge_m);
