// SPDX-License-Identifier: GPL-2.0-only

// DCQCN (Zhu et al., SIGCOMM 2015), as published and as the HPCC simulator has it.

#include "photonic-roce-congestion-control.h"

#include "ns3/double.h"
#include "ns3/enum.h"
#include "ns3/photonic-components.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <cmath>

namespace ns3::photonic
{

namespace
{

/// A preset with the user's values applied.
struct DcqcnParameters
{
    double gain;             ///< g.
    Ticks alphaPeriod;       ///< Between two updates of alpha.
    Ticks cutPeriod;         ///< The least between two cuts of the rate.
    Ticks increasePeriod;    ///< Between two increases by the timer.
    uint64_t increaseBytes;  ///< Between two increases by the byte counter.
    uint32_t recoverySteps;  ///< F.
    double additiveStep;     ///< In bits per second.
    double hyperStep;        ///< Likewise.
    double leastRate;        ///< Likewise.
    double additiveShare{0}; ///< What the additive step is besides, as a share of the line rate.
    double hyperShare{0};    ///< Likewise for the hyper step.
};

/// What both forms of DCQCN share: a rate that climbs back towards a target.
class DcqcnRate : public RateControl
{
  public:
    explicit DcqcnRate(const DcqcnParameters& parameters)
        : m_parameters(parameters)
    {
    }

    double GetRate(double lineRate) override
    {
        m_lineRate = lineRate;
        if (!m_hasBegun)
        {
            return lineRate;
        }
        CatchUp(Now().GetTimeStep());
        return std::min(m_rate, lineRate);
    }

  protected:
    enum class Step
    {
        RECOVERY,
        ADDITIVE,
        HYPER
    };

    /// Do what the timers would have done until a time.
    virtual void CatchUp(Ticks time) = 0;
    /// @return the kind of the next increase by the timer, which is counted
    virtual Step CountTimerStep() = 0;

    /// Start the timers at the first notification. @return whether this is the first
    bool Begin(Ticks now)
    {
        if (m_hasBegun)
        {
            return false;
        }
        m_hasBegun = true;
        m_rate = m_target = m_lineRate;
        m_alphaAt = now + m_parameters.alphaPeriod;
        m_increaseAt = now + m_parameters.increasePeriod;
        return true;
    }

    void Cut(Ticks time)
    {
        m_rate = std::max(std::min(m_rate, m_lineRate) * (1 - m_alpha / 2), m_parameters.leastRate);
        m_timerSteps = 0;
        m_increaseAt = time + m_parameters.increasePeriod;
    }

    void Increase(Step step)
    {
        const auto& given = m_parameters;
        m_target += step == Step::ADDITIVE ? given.additiveStep + given.additiveShare * m_lineRate
                    : step == Step::HYPER  ? given.hyperStep + given.hyperShare * m_lineRate
                                           : 0;
        m_target = std::min(m_target, m_lineRate);
        m_rate = (m_rate + m_target) / 2;
    }

    /// Run the timer of increases until a time.
    void IncreaseUntil(Ticks time)
    {
        const Ticks period = m_parameters.increasePeriod;
        for (; m_increaseAt <= time && m_rate < m_lineRate - 1; m_increaseAt += period)
        {
            Increase(CountTimerStep());
        }
        if (m_increaseAt <= time)
        {
            // At the line rate the remaining steps change nothing.
            m_rate = m_target = m_lineRate;
            CountTimerStep();
            m_increaseAt += ((time - m_increaseAt) / period + 1) * period;
        }
    }

    /// Run the timer of alpha until a time. @return whether a period ended
    bool DecayUntil(Ticks time, bool wasNotified)
    {
        if (time < m_alphaAt)
        {
            return false;
        }
        const Ticks periods = (time - m_alphaAt) / m_parameters.alphaPeriod + 1;
        const double keep = 1 - m_parameters.gain;
        m_alpha =
            (keep * m_alpha + (wasNotified ? m_parameters.gain : 0)) * std::pow(keep, periods - 1);
        m_alphaAt += periods * m_parameters.alphaPeriod;
        return true;
    }

    const DcqcnParameters& m_parameters;
    double m_lineRate{0};
    double m_rate{0};
    double m_target{0};
    double m_alpha{1};
    Ticks m_alphaAt{0};
    Ticks m_increaseAt{0};
    uint32_t m_timerSteps{0};
    bool m_hasBegun{false};
};

/// The published form: each notification cuts, and a timer and a byte counter both raise.
class PublishedDcqcnRate : public DcqcnRate
{
  public:
    using DcqcnRate::DcqcnRate;

    void NotifyCongestion() override
    {
        const Ticks now = Now().GetTimeStep();
        Begin(now);
        CatchUp(now);
        m_target = m_rate;
        Cut(now);
        m_alpha += m_parameters.gain * (1 - m_alpha);
        m_alphaAt = now + m_parameters.alphaPeriod;
        m_bytes = 0;
        m_byteSteps = 0;
    }

    void NotifySent(uint32_t wireBytes) override
    {
        m_bytes += wireBytes;
        if (m_hasBegun && m_bytes >= m_parameters.increaseBytes)
        {
            m_bytes = 0;
            ++m_byteSteps;
            Increase(GetStep());
        }
    }

  private:
    void CatchUp(Ticks time) override
    {
        DecayUntil(time, false);
        IncreaseUntil(time);
    }

    Step CountTimerStep() override
    {
        ++m_timerSteps;
        return GetStep();
    }

    Step GetStep() const
    {
        const auto [fewer, more] = std::minmax(m_timerSteps, m_byteSteps);
        return more < m_parameters.recoverySteps    ? Step::RECOVERY
               : fewer > m_parameters.recoverySteps ? Step::HYPER
                                                    : Step::ADDITIVE;
    }

    uint64_t m_bytes{0};
    uint32_t m_byteSteps{0};
};

/// Mellanox's form: notifications are only noted, and periodic timers act on them.
class MellanoxDcqcnRate : public DcqcnRate
{
  public:
    using DcqcnRate::DcqcnRate;

    void NotifyCongestion() override
    {
        const Ticks now = Now().GetTimeStep();
        if (Begin(now))
        {
            m_cutAt = now + m_parameters.cutPeriod;
        }
        else
        {
            CatchUp(now);
            m_raisesAlpha = true;
        }
        if (const Ticks period = m_parameters.cutPeriod; m_cutAt <= now)
        {
            m_cutAt += ((now - m_cutAt) / period + 1) * period;
        }
        m_isCutDue = true;
    }

  private:
    void CatchUp(Ticks time) override
    {
        if (m_isCutDue && m_cutAt <= time)
        {
            RunTimers(m_cutAt);
            m_target = m_timerSteps > 0 ? m_rate : m_target;
            Cut(m_cutAt);
            m_isCutDue = false;
        }
        RunTimers(time);
    }

    void RunTimers(Ticks time)
    {
        m_raisesAlpha = !DecayUntil(time, m_raisesAlpha) && m_raisesAlpha;
        IncreaseUntil(time);
    }

    Step CountTimerStep() override
    {
        const uint32_t before = m_timerSteps++;
        return before < m_parameters.recoverySteps    ? Step::RECOVERY
               : before == m_parameters.recoverySteps ? Step::ADDITIVE
                                                      : Step::HYPER;
    }

    bool m_raisesAlpha{false};
    bool m_isCutDue{false};
    Ticks m_cutAt{0};
};

class Dcqcn : public RoceCongestionControl
{
  public:
    enum Preset
    {
        PAPER,
        HPCC
    };

    static TypeId GetTypeId()
    {
        static TypeId tid = MakeTypeId();
        return tid;
    }

    std::unique_ptr<RateControl> CreateRateControl() const override
    {
        if (!m_parameters)
        {
            m_parameters = Resolve();
        }
        if (m_preset == HPCC)
        {
            return std::make_unique<MellanoxDcqcnRate>(*m_parameters);
        }
        return std::make_unique<PublishedDcqcnRate>(*m_parameters);
    }

    std::optional<Marking> GetMarking(DataRate portRate) const override
    {
        // Both mark as a packet leaves, so that the news does not wait in the queue.
        // HPCC's thresholds are 400 and 1,600 kB at 100 Gb/s, and follow the rate.
        const uint64_t least = portRate.GetBitRate() / 250'000;
        return m_preset == HPCC ? Marking{least, 4 * least, 0.2, true}
                                : Marking{5'000, 200'000, 0.01, true};
    }

    Time GetNotificationInterval() const override
    {
        return m_preset == HPCC ? Time() : TimeStep(Resolve().cutPeriod);
    }

  private:
    static TypeId MakeTypeId()
    {
        auto tid = MakeComponentTypeId<Dcqcn, RoceCongestionControl>("Dcqcn").AddAttribute(
            "DcqcnPreset",
            "The form of DCQCN, its marking, and the values of the dcqcn keys that are left at "
            "auto: those of the paper, for 40 Gb/s, or those of the HPCC simulator, which follows "
            "Mellanox's cards.",
            EnumValue(PAPER),
            MakeEnumAccessor<Preset>(&Dcqcn::m_preset),
            MakeEnumChecker(PAPER, "paper", HPCC, "hpcc"));
        const auto add = [&tid]<typename Value>(const char* name,
                                                const char* help,
                                                Value,
                                                auto member,
                                                auto checker) {
            tid.AddAttribute(name,
                             help,
                             StringValue("auto"),
                             MakeAutoAccessor<Value>(member, checker),
                             MakeAutoChecker(checker));
        };
        const auto period = MakeTimeChecker(NanoSeconds(100), Seconds(1));
        add("DcqcnGain",
            "g, the weight of each period in the estimate of congestion. auto is 1/256.",
            DoubleValue(),
            &Dcqcn::m_gain,
            MakeDoubleChecker<double>(1e-6, 1));
        add("DcqcnAlphaPeriod",
            "That period. auto is 55 us (paper) or 1 us (hpcc).",
            TimeValue(),
            &Dcqcn::m_alphaPeriod,
            period);
        add("DcqcnCutPeriod",
            "The least time between two cuts of the rate. auto is 50 us (paper) or 4 us (hpcc).",
            TimeValue(),
            &Dcqcn::m_cutPeriod,
            period);
        add("DcqcnIncreasePeriod",
            "The time after which the rate is raised. auto is 55 us (paper) or 300 us (hpcc).",
            TimeValue(),
            &Dcqcn::m_increasePeriod,
            period);
        add("DcqcnIncreaseBytes",
            "The bytes after which it is raised too. auto is 10 MB; hpcc counts no bytes.",
            UintegerValue(),
            &Dcqcn::m_increaseBytes,
            MakeBytesChecker(1000, UNLIMITED));
        add("DcqcnRecoverySteps",
            "F, the increases after a cut that only head for the old rate. auto is 5 (paper) or 1 "
            "(hpcc).",
            UintegerValue(),
            &Dcqcn::m_recoverySteps,
            MakeUintegerChecker<uint32_t>(0, 1000));
        add("DcqcnAdditiveStep",
            "What later increases add to the target. auto is 40 Mb/s (paper) or 0.02% of the line "
            "rate (hpcc).",
            DataRateValue(),
            &Dcqcn::m_additiveStep,
            MakeDataRateChecker());
        add("DcqcnHyperStep",
            "What the latest add. auto is 400 Mb/s (assumed; the paper gives none) or 0.2% of the "
            "line rate (hpcc).",
            DataRateValue(),
            &Dcqcn::m_hyperStep,
            MakeDataRateChecker());
        add("DcqcnLeastRate",
            "No cut goes below this. auto is 100 Mb/s (paper) or 1 Gb/s (hpcc).",
            DataRateValue(),
            &Dcqcn::m_leastRate,
            MakeDataRateChecker());
        return tid;
    }

    DcqcnParameters Resolve() const
    {
        const bool isPaper = m_preset == PAPER;
        const auto ticks = [=](const std::optional<Time>& given, int paperUs, int hpccUs) {
            return given.value_or(MicroSeconds(isPaper ? paperUs : hpccUs)).GetTimeStep();
        };
        const auto bps = [=](const std::optional<DataRate>& given, double paper, double hpcc) {
            return given ? static_cast<double>(given->GetBitRate()) : (isPaper ? paper : hpcc);
        };
        return {m_gain.value_or(1.0 / 256),
                ticks(m_alphaPeriod, 55, 1),
                ticks(m_cutPeriod, 50, 4),
                ticks(m_increasePeriod, 55, 300),
                m_increaseBytes.value_or(10'000'000),
                m_recoverySteps.value_or(isPaper ? 5 : 1),
                bps(m_additiveStep, 40e6, 0),
                bps(m_hyperStep, 400e6, 0),
                std::max(bps(m_leastRate, 100e6, 1e9), 1e3),
                isPaper || m_additiveStep ? 0 : 0.0002,
                isPaper || m_hyperStep ? 0 : 0.002};
    }

    void Check(DataRate hostRate, Results& results) const override
    {
        if (const double least = Resolve().leastRate;
            least >= static_cast<double>(hostRate.GetBitRate()))
        {
            results.Warn("transport.dcqcn_least_rate, " + FormatNumber(least / 1e9) +
                         " Gb/s, is not below the hosts' rate, so DCQCN never cuts");
        }
        if (m_preset == HPCC)
        {
            results.WarnIfSet(*this, {"DcqcnIncreaseBytes"}, "the hpcc preset counts no bytes");
        }
    }

    Preset m_preset;
    std::optional<double> m_gain;
    std::optional<Time> m_alphaPeriod;
    std::optional<Time> m_cutPeriod;
    std::optional<Time> m_increasePeriod;
    std::optional<uint64_t> m_increaseBytes;
    std::optional<uint32_t> m_recoverySteps;
    std::optional<DataRate> m_additiveStep;
    std::optional<DataRate> m_hyperStep;
    std::optional<DataRate> m_leastRate;
    mutable std::optional<DcqcnParameters> m_parameters; ///< Fixed by the first queue pair.
};

PHOTONIC_REGISTER(Dcqcn,
                  "dcqcn",
                  "Switches mark packets, receivers tell their senders, and those cut their rate "
                  "(Zhu et al. 2015).");

} // namespace

} // namespace ns3::photonic
